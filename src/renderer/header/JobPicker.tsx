import { ChevronDown } from 'lucide-react';
import { isSameProcess, type JobChoice } from '../../shared/processes';
import { Select } from '../controls/Select';
import { useEngine } from '../state/engine';
import common from '../styles/common.module.css';
import styles from './Header.module.css';

function choiceOf(value: string): JobChoice {
  return value === 'auto' || value === 'none' ? { mode: value } : { mode: 'pid', pid: +value };
}

export function JobPicker() {
  const job = useEngine((engine) => engine.job);
  const choice = useEngine((engine) => engine.jobChoice);
  const candidates = useEngine((engine) => engine.candidates);

  const jobs = job
    ? [job, ...candidates.filter((other) => !isSameProcess(other, job))]
    : candidates;
  const value = choice.mode === 'pid' ? String(choice.pid) : choice.mode;
  const options = [
    { value: 'auto', label: 'Automatic' },
    { value: 'none', label: 'No job' },
    ...jobs.map(({ pid, name }) => ({ value: String(pid), label: `${name} (PID ${pid})` })),
  ];
  const chosen = choice.mode === 'container' ? `Container ${choice.id}` : `PID ${value}`;
  const missing = `${chosen} is not running`;
  if (!options.some((option) => option.value === value))
    options.push({ value, label: job ? chosen : missing });
  const absence = { auto: 'None found', none: 'None', pid: missing, container: missing }[
    choice.mode
  ];

  return (
    <Select
      label="Job"
      testId="job-picker"
      options={options}
      value={value}
      onChange={(picked) => void window.stallwatch.chooseJob(choiceOf(picked))}
    >
      <span className={styles.soft}>Job</span>
      <span className={styles.jobName}>{job?.name ?? absence}</span>
      {choice.mode === 'auto' && (
        <span className={styles.roomy}>
          <span className={common.badge}>auto</span>
        </span>
      )}
      <ChevronDown className={styles.soft} />
    </Select>
  );
}
