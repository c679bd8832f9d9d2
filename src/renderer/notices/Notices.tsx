import { CircleAlert, CircleCheck, LoaderCircle, X } from 'lucide-react';
import { Button } from '../controls/Button';
import { dismissNotice, useNotices, type Notice } from './notify';
import styles from './Notices.module.css';

const ICONS = { working: LoaderCircle, done: CircleCheck, failed: CircleAlert };

function Toast({ notice }: { notice: Notice }) {
  const { state, title, detail, action } = notice;
  const Icon = ICONS[state];
  function act() {
    dismissNotice(notice);
    action?.run();
  }
  return (
    <div className={styles.toast} data-state={state}>
      <Icon aria-hidden />
      <p>
        {title}
        {detail && <small>{detail}</small>}
      </p>
      {action && <Button onClick={act}>{action.label}</Button>}
      {state !== 'working' && (
        <Button look="quiet" aria-label="Dismiss" onClick={() => dismissNotice(notice)}>
          <X aria-hidden />
        </Button>
      )}
    </div>
  );
}

export function Notices() {
  const notices = useNotices((state) => state.notices);
  return (
    <div className={styles.notices} role="status" data-testid="notices" data-private>
      {notices.map((notice, index) => (
        <Toast key={`${index} ${notice.title}`} notice={notice} />
      ))}
    </div>
  );
}
