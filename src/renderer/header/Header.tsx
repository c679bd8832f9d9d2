import { Keyboard } from 'lucide-react';
import { Button } from '../controls/Button';
import { Segmented } from '../controls/Segmented';
import { useNavigation, type ViewId } from '../state/navigation';
import { useScene } from '../state/scene';
import { VIEWS } from '../views';
import { ExportButton } from './ExportButton';
import styles from './Header.module.css';
import { JobPicker } from './JobPicker';
import { Logo } from './Logo';
import { ThemePicker } from './ThemePicker';
import { IntervalPicker, PauseButton, SpanPicker } from './TimeControls';
import { VerdictBanner } from './VerdictBanner';

const VIEW_OPTIONS = Object.entries(VIEWS).map(([id, { label }]) => ({
  value: id as ViewId,
  label,
}));

export function Header() {
  const view = useNavigation((navigation) => navigation.view);
  const { hostname, system } = useScene((scene) => scene.machine);
  return (
    <header className={styles.header}>
      <div className={styles.bar}>
        <Logo className={styles.logo} />
        <h1 className={styles.host} title={`${hostname} · ${system}`}>
          {hostname || 'Stallwatch'}
        </h1>
        <Segmented
          label="View"
          kind="tab"
          options={VIEW_OPTIONS}
          value={view}
          onChange={(chosen) => useNavigation.setState({ view: chosen })}
        />
        <div className={styles.job}>
          <JobPicker />
        </div>
        <SpanPicker />
        <PauseButton />
        <div className={styles.settings}>
          <IntervalPicker />
          <ThemePicker />
          <span className={styles.roomy}>
            <Button
              look="quiet"
              aria-label="Keyboard shortcuts"
              title="Keyboard shortcuts (?)"
              onClick={() => useNavigation.setState({ shortcutsOpen: true })}
            >
              <Keyboard aria-hidden />
            </Button>
          </span>
        </div>
        <ExportButton />
      </div>
      <VerdictBanner />
    </header>
  );
}
