import { useState } from 'react';
import type { Outcome } from '../../shared/api';
import { formatDuration } from '../../shared/format';
import { MAX_INTERVAL_MS, MIN_INTERVAL_MS } from '../../shared/frame';
import { HISTORY_ID } from '../../shared/library';
import { HISTORY_CAPS, THEMES, type Settings } from '../../shared/settings';
import { Button } from '../controls/Button';
import { Dialog } from '../controls/Dialog';
import { refusalOf } from '../refusal';
import { describeCap, describeLoss, describeUse } from './history-words';
import { Choice, including, Setting } from './Setting';
import { useSettings } from './settings-state';
import styles from './Settings.module.css';
import { useHistoryStatus } from './use-history-status';

const THEME_LABELS = { system: 'System', light: 'Light', dark: 'Dark' };
const INTERVALS_MS = [MIN_INTERVAL_MS, 250, 500, 1000, 2000, 5000, MAX_INTERVAL_MS];

interface Deletion {
  question: string;
  loss: string | null;
  carryOut(): void;
}

function ConfirmDeletion({ deletion, onClose }: { deletion: Deletion; onClose: () => void }) {
  function confirm() {
    deletion.carryOut();
    onClose();
  }
  const action = (
    <Button look="danger" onClick={confirm}>
      Delete
    </Button>
  );
  return (
    <Dialog title={deletion.question} closeLabel="Cancel" onClose={onClose} actions={action}>
      <p className={styles.loss}>{deletion.loss} This cannot be undone. Saved recordings stay.</p>
    </Dialog>
  );
}

export default function SettingsDialog() {
  const { theme, intervalMs, historyBytes, keepInTray } = useSettings((state) => state.settings);
  const historyFault = useSettings((state) => state.historyFault);
  const status = useHistoryStatus();
  const [refusal, setRefusal] = useState<string | null>(null);
  const [deletion, setDeletion] = useState<Deletion | null>(null);
  const kept = status?.kept ?? true;
  const problems = [historyFault ?? (kept && status?.fault), refusal].filter(Boolean);

  async function report(request: Promise<Outcome<null>>) {
    const outcome = await request.catch(refusalOf);
    setRefusal(outcome.ok ? null : outcome.reason);
  }

  function change(changes: Partial<Settings>) {
    useSettings.setState(({ settings }) => ({ settings: { ...settings, ...changes } }));
    void report(window.stallwatch.changeSettings(changes));
  }

  function chooseCap(capBytes: number) {
    const loss = capBytes < historyBytes ? describeLoss(status, capBytes) : null;
    const carryOut = () => change({ historyBytes: capBytes });
    const question =
      capBytes === 0 ? 'Keep no history?' : `Lower the limit to ${describeCap(capBytes)}?`;
    if (loss) setDeletion({ question, loss, carryOut });
    else carryOut();
  }

  function askToClear() {
    const carryOut = () => void report(window.stallwatch.removeRecording(HISTORY_ID));
    setDeletion({ question: 'Clear the history?', loss: describeLoss(status, 0), carryOut });
  }

  const close = () => useSettings.setState({ dialogOpen: false });
  const use = status && (kept ? describeUse(status, historyBytes) : status.fault);
  return (
    <>
      <Dialog title="Settings" closeLabel="Done" onClose={close}>
        <div className={styles.list}>
          <Setting label="Theme">
            <Choice
              label="Theme"
              values={THEMES}
              value={theme}
              describe={(each) => THEME_LABELS[each]}
              onChange={(chosen) => change({ theme: chosen })}
            />
          </Setting>
          <Setting label="Sampling interval" help="A shorter one takes more CPU and disk.">
            <Choice
              label="Sampling interval"
              values={including(intervalMs, INTERVALS_MS)}
              value={intervalMs}
              describe={formatDuration}
              onChange={(chosen) => change({ intervalMs: chosen })}
            />
          </Setting>
          <Setting label="History limit" help={use ?? 'Measuring…'}>
            {kept && (
              <>
                <Button look="quiet" onClick={askToClear}>
                  Clear…
                </Button>
                <Choice
                  label="History limit"
                  values={including(historyBytes, HISTORY_CAPS)}
                  value={historyBytes}
                  describe={describeCap}
                  onChange={chooseCap}
                />
              </>
            )}
          </Setting>
          <Setting
            label="Keep running in the tray"
            help="With the window closed, history and notifications go on. Start Stallwatch again to bring it back."
          >
            <input
              className={styles.switch}
              type="checkbox"
              role="switch"
              aria-label="Keep running in the tray"
              checked={keepInTray}
              disabled={!kept}
              onChange={({ target }) => change({ keepInTray: target.checked })}
            />
          </Setting>
          <Setting label="Data folder" help={<code>{status?.folder ?? '…'}</code>}>
            <Button onClick={() => void window.stallwatch.revealRecording(HISTORY_ID)}>
              Show in folder
            </Button>
          </Setting>
        </div>
        {problems.length > 0 && (
          <p className={styles.problem} role="alert">
            {problems.join(' ')}
          </p>
        )}
      </Dialog>
      {deletion && <ConfirmDeletion deletion={deletion} onClose={() => setDeletion(null)} />}
    </>
  );
}
