import { Pause, Timer } from 'lucide-react';
import { formatDuration } from '../../shared/format';
import { MAX_INTERVAL_MS, MIN_INTERVAL_MS } from '../../shared/frame';
import { Button } from '../controls/Button';
import { Segmented } from '../controls/Segmented';
import { Select } from '../controls/Select';
import { useEngine } from '../state/engine';
import { setSpan, togglePause } from '../state/live-scene';
import { spanOf, useScene } from '../state/scene';
import styles from './Header.module.css';

const optionOf = (ms: number) => ({ value: ms, label: formatDuration(ms) });

const SPANS = [1, 5, 15, 60].map((minutes) => optionOf(minutes * 60_000));
const INTERVALS_MS = [MIN_INTERVAL_MS, 250, 500, 1000, 2000, 5000, MAX_INTERVAL_MS];

export function SpanPicker() {
  const spanMs = useScene(spanOf);
  return (
    <Segmented label="Time range" kind="radio" options={SPANS} value={spanMs} onChange={setSpan} />
  );
}

export function PauseButton() {
  const live = useScene((scene) => scene.live);
  const silent = useEngine((engine) => engine.silentSince !== null);
  return (
    <Button
      title={live ? 'Pause the view; recording goes on (Space)' : 'Return to live (Space)'}
      onClick={togglePause}
    >
      <span className={styles.playState}>
        {live ? <i className={styles.liveDot} data-silent={silent} /> : <Pause aria-hidden />}
        {live ? 'Live' : 'Paused'}
      </span>
    </Button>
  );
}

export function IntervalPicker() {
  const intervalMs = useEngine((engine) => engine.intervalMs);
  const intervals = [...new Set([...INTERVALS_MS, intervalMs])].sort((a, b) => a - b);
  return (
    <Select
      label="Sampling interval"
      look="quiet"
      options={intervals.map(optionOf)}
      value={intervalMs}
      onChange={(chosen) => void window.stallwatch.setInterval(chosen)}
    >
      <Timer />
      {formatDuration(intervalMs)}
    </Select>
  );
}
