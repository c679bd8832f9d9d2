import { Search } from 'lucide-react';
import type { KeyboardEvent } from 'react';
import { flushSync } from 'react-dom';
import styles from '../processes/ProcessesView.module.css';

interface Props {
  id: string;
  label: string;
  placeholder: string;
  value: string;
  onChange(value: string): void;
  /** Moves the focus to what is filtered. */
  onLeave(): void;
}

/** The field that `/` goes to. Enter and ↓ leave it, and Escape clears it first. */
export function FilterField({ label, onChange, onLeave, ...rest }: Props) {
  function onKeyDown(event: KeyboardEvent): void {
    if (!['Escape', 'Enter', 'ArrowDown'].includes(event.key)) return;
    event.preventDefault();
    if (event.key === 'Escape') flushSync(() => onChange(''));
    onLeave();
  }
  return (
    <label className={styles.filter}>
      <Search aria-hidden />
      <input
        {...rest}
        type="search"
        aria-label={label}
        spellCheck={false}
        data-private
        onChange={({ target }) => onChange(target.value)}
        onKeyDown={onKeyDown}
      />
      <kbd aria-hidden>/</kbd>
    </label>
  );
}
