import { Keyboard } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../controls/Button';
import { Segmented } from '../controls/Segmented';
import { useNavigation, type ViewId } from '../state/navigation';
import { useScene } from '../state/scene';
import type { Views } from '../views';
import styles from './Header.module.css';
import { LiveButton } from './LiveButton';
import { Logo } from './Logo';
import { Subject } from './Subject';

interface Props {
  views: Views;
  tools: ReactNode;
  /** The rows beneath the bar. */
  children: ReactNode;
}

export function Header({ views, tools, children }: Props) {
  const view = useNavigation((navigation) => navigation.view);
  const { hostname, system } = useScene((scene) => scene.machine);
  const inFile = useScene(({ source }) => source !== null);
  const comparing = useNavigation((navigation) => navigation.comparing);
  return (
    <header className={styles.header}>
      <div className={styles.bar} data-recorded={inFile}>
        <Logo className={styles.logo} />
        <h1 className={styles.host} title={[hostname, system].filter(Boolean).join(' · ')}>
          {(!comparing && hostname) || 'Stallwatch'}
        </h1>
        <Segmented
          label="View"
          kind="tab"
          options={Object.entries(views).map(([id, { label }]) => ({ value: id as ViewId, label }))}
          value={view}
          onChange={(chosen) => useNavigation.setState({ view: chosen })}
        />
        <div className={styles.job}>{!comparing && <Subject />}</div>
        <LiveButton />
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
        {tools}
      </div>
      {children}
    </header>
  );
}
