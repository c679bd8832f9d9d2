import { chooseNeighbour } from './arrow-keys';
import styles from './controls.module.css';

interface Props<Value> {
  label: string;
  kind: 'tab' | 'radio';
  options: { value: Value; label: string }[];
  value: Value;
  onChange(value: Value): void;
}

export function Segmented<Value>({ label, kind, options, value, onChange }: Props<Value>) {
  const chosen = options.findIndex((option) => option.value === value);
  return (
    <div
      className={styles.segmented}
      role={kind === 'tab' ? 'tablist' : 'radiogroup'}
      aria-label={label}
      onKeyDown={chooseNeighbour}
    >
      {options.map((option, index) => (
        <button
          key={option.label}
          type="button"
          role={kind}
          {...{ [kind === 'tab' ? 'aria-selected' : 'aria-checked']: index === chosen }}
          tabIndex={index === Math.max(0, chosen) ? 0 : -1}
          onClick={() => onChange(option.value)}
        >
          {option.label}
        </button>
      ))}
    </div>
  );
}
