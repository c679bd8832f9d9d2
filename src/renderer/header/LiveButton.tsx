import { SkipForward } from 'lucide-react';
import { Button } from '../controls/Button';
import { useEngine } from '../state/engine';
import { useFeed } from '../state/feed';
import { useScene } from '../state/scene';
import { showLive } from '../state/source';
import { togglePause } from '../state/steering';
import styles from './Header.module.css';

/** Pauses the present, and is the way back to it from anywhere. */
export function LiveButton() {
  const live = useScene((scene) => scene.live);
  const silent = useEngine((engine) => engine.silentSince !== null);
  const hasMachine = useFeed((feed) => feed.reader !== null);
  if (!hasMachine) return null;
  return (
    <Button
      data-inviting={!live}
      title={live ? 'Pause the view; recording goes on (Space)' : 'Show this machine now (End)'}
      onClick={live ? togglePause : showLive}
    >
      <span className={styles.playState}>
        {live ? <i className={styles.liveDot} data-silent={silent} /> : <SkipForward aria-hidden />}
        {live ? 'Live' : 'Back to live'}
      </span>
    </Button>
  );
}
