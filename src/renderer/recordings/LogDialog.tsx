import { ChevronDown } from 'lucide-react';
import { useId, useState, type FormEvent } from 'react';
import type { ColumnsQuestion, Listed } from '../../shared/library';
import { Button } from '../controls/Button';
import { Dialog } from '../controls/Dialog';
import { Select } from '../controls/Select';
import { refusalOf } from '../refusal';
import forms from './forms.module.css';
import { refreshListing } from './listing';
import { answers } from './log-answers';
import styles from './LogDialog.module.css';
import { openOne } from './opening';
import { closeQuestion } from './questions';
import { forgetVerdict } from './verdicts';

const isTime = (name: string): boolean => name.startsWith('time');

function Columns({
  question,
  onChange,
}: {
  question: ColumnsQuestion;
  onChange(names: string[]): void;
}) {
  const { rows, guess: names, choices } = question;
  const options = choices.map(({ name, label }) => ({ value: name, label }));
  return (
    <div className={styles.columns}>
      <table>
        <thead>
          <tr>
            {names.map((name, column) => (
              <td key={column}>
                <Select
                  label={`Column ${column + 1}`}
                  options={options}
                  value={name}
                  onChange={(chosen) => onChange(names.with(column, chosen))}
                >
                  {options.find(({ value }) => value === name)?.label ?? name}
                  <ChevronDown aria-hidden />
                </Select>
              </td>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {names.map((name, column) => (
                <td key={column} data-skipped={name === 'skip'}>
                  {row[column]}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** Asks what a log does not say itself: what its columns are, and how far apart its samples lie. */
export function LogDialog({ log }: { log: Listed }) {
  const { id, fileName } = log;
  const formId = useId();
  const [answer, setAnswer] = useState(answers.get(id) ?? { question: log.question, seconds: '' });
  const [refusal, setRefusal] = useState<string | null>(null);
  const [reading, setReading] = useState(false);
  const { question, seconds } = answer;
  const timeless = !question?.guess.some(isTime);

  async function submit(event: FormEvent) {
    event.preventDefault();
    if (reading) return;
    setReading(true);
    const intervalMs = timeless && seconds ? Math.round(Number(seconds) * 1000) : undefined;
    const hints = { columns: question?.guess.join(','), intervalMs };
    const read = await window.stallwatch.describeRecording({ id, hints }).catch(refusalOf);
    setReading(false);
    if (!read.ok) return setRefusal(read.reason);
    answers.set(id, answer);
    if (!read.value.contents.ok) return setRefusal(read.value.contents.reason);
    forgetVerdict(id);
    closeQuestion(id);
    openOne(read.value);
    await refreshListing();
  }

  return (
    <Dialog
      title={question ? `Name the columns of ${fileName}` : `Give the interval of ${fileName}`}
      closeLabel="Cancel"
      onClose={() => closeQuestion(id)}
      actions={
        <span className={forms.primary}>
          <Button type="submit" form={formId} aria-disabled={reading}>
            {reading ? 'Reading…' : 'Open'}
          </Button>
        </span>
      }
    >
      <form id={formId} className={forms.form} onSubmit={(event) => void submit(event)}>
        {question && (
          <>
            <p className={forms.explanation}>
              The log does not say for certain what each column holds. These are its first rows,
              under a guess for you to check.
            </p>
            <Columns
              question={question}
              onChange={(guess) => setAnswer({ seconds, question: { ...question, guess } })}
            />
          </>
        )}
        {timeless && (
          <label className={styles.interval}>
            Seconds between samples
            <input
              className={forms.input}
              type="number"
              min={0.001}
              step="any"
              placeholder="Unknown"
              value={seconds}
              onChange={({ target }) => setAnswer({ question, seconds: target.value })}
            />
            <small>The log has no times. Leave this empty if you do not know.</small>
          </label>
        )}
        {refusal && (
          <p className={forms.refusal} role="alert">
            {refusal}
          </p>
        )}
      </form>
    </Dialog>
  );
}
