import { History } from 'lucide-react';
import { subjectOf } from '../../core/diagnosis/subject';
import { isSameProcess } from '../../shared/processes';
import { useEngine } from '../state/engine';
import { useScene } from '../state/scene';
import styles from './Header.module.css';
import { JobPicker } from './JobPicker';
import { SourceTitle } from './SourceTitle';

/** What the views are about: a file, a job of the past, or the job that is being watched. */
export function Subject() {
  const source = useScene((scene) => scene.source);
  const watched = useEngine((engine) => engine.job);
  const earlier = useScene(({ source, recording, closeUp, subject }) => {
    const job = !source && subject && subjectOf(closeUp ?? recording, subject).job;
    return job && !(watched && isSameProcess(job, watched)) ? job.name : null;
  });
  if (source) return <SourceTitle source={source} />;
  if (earlier === null) return <JobPicker />;
  return (
    <div className={styles.source} data-testid="earlier-job">
      <History aria-hidden />
      <p>
        <b title={earlier}>{earlier}</b>
        <small>The job at that time</small>
      </p>
    </div>
  );
}
