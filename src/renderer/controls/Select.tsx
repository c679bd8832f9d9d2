import type { ReactNode } from 'react';
import styles from './controls.module.css';

interface Props<Value> {
  label: string;
  options: { value: Value; label: string }[];
  value: Value;
  onChange(value: Value): void;
  /** What the closed control shows. */
  children: ReactNode;
  look?: 'plain' | 'quiet';
  testId?: string;
}

/** A real select lies unseen over the face, and brings its keyboard and screen-reader support. */
export function Select<Value extends string | number>(props: Props<Value>) {
  const { label, options, value, onChange, children, look = 'plain', testId } = props;
  return (
    <span className={styles.select}>
      <span className={styles.button} data-look={look} data-testid={testId} aria-hidden>
        {children}
      </span>
      <select
        aria-label={label}
        title={label}
        value={value}
        onChange={({ target }) => onChange(options[target.selectedIndex]?.value ?? value)}
      >
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
    </span>
  );
}
