import { ChevronDown } from 'lucide-react';
import type { ReactNode } from 'react';
import { Select } from '../controls/Select';
import styles from './Settings.module.css';

interface SettingProps {
  label: string;
  help?: ReactNode;
  /** The control. */
  children?: ReactNode;
}

export function Setting({ label, help, children }: SettingProps) {
  return (
    <div className={styles.setting}>
      <div>
        <h3>{label}</h3>
        {help && <p>{help}</p>}
      </div>
      {children}
    </div>
  );
}

interface ChoiceProps<Value> {
  label: string;
  values: readonly Value[];
  value: Value;
  describe: (value: Value) => string;
  onChange: (value: Value) => void;
}

export function Choice<Value extends string | number>(props: ChoiceProps<Value>) {
  const { label, values, value, describe, onChange } = props;
  const options = values.map((each) => ({ value: each, label: describe(each) }));
  return (
    <Select label={label} options={options} value={value} onChange={onChange}>
      <span className={styles.chosen}>{describe(value)}</span>
      <ChevronDown />
    </Select>
  );
}

/** A flag or the settings file may have set a value that is not on offer. */
export function including(value: number, offered: number[]): number[] {
  return [...new Set([...offered, value])].sort((a, b) => a - b);
}
