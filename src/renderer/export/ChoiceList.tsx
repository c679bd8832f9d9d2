import { ShieldCheck, type LucideIcon } from 'lucide-react';
import type { KeyboardEvent } from 'react';
import styles from './ExportMenu.module.css';

export type Choice<Run> = [icon: LucideIcon, label: string, detail: string, run: Run];

function moveFocus(event: KeyboardEvent): void {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const buttons = [...event.currentTarget.querySelectorAll('button')];
  buttons.at((buttons.indexOf(event.target as HTMLButtonElement) + step) % buttons.length)?.focus();
}

interface Props<Run> {
  choices: Choice<Run>[];
  disabled: boolean;
  onChoose(run: Run): void;
}

export function ChoiceList<Run>({ choices, disabled, onChoose }: Props<Run>) {
  return (
    <>
      <div className={styles.choices} onKeyDown={moveFocus}>
        {choices.map(([Icon, label, detail, run], index) => (
          <button
            key={label}
            type="button"
            autoFocus={index === 0}
            disabled={disabled}
            onClick={() => onChoose(run)}
          >
            <Icon aria-hidden />
            <b>{label}</b> <small>{detail}</small>
          </button>
        ))}
      </div>
      <p className={styles.privacy}>
        <ShieldCheck aria-hidden />
        Exports leave out user names, home paths, secrets and other people’s command lines.
      </p>
    </>
  );
}
