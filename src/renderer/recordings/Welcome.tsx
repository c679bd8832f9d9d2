import { FlaskConical } from 'lucide-react';
import type { Listed } from '../../shared/library';
import { Button } from '../controls/Button';
import { Fix } from '../diagnosis/Fix';
import styles from './Library.module.css';
import { openOne } from './opening';

/** For a user who has no recordings. */
export function Welcome({ sample }: { sample: Listed | undefined }) {
  return (
    <div className={styles.welcome}>
      <h2>No recordings yet</h2>
      <p>Start your job like this in a terminal, and it appears here while it runs.</p>
      <Fix code="stallwatch run -- python train.py" />
      <p>Or drop a recording or an nvidia-smi log anywhere on this window.</p>
      {sample && (
        <Button onClick={() => openOne(sample)}>
          <FlaskConical aria-hidden />
          Open the sample recording
        </Button>
      )}
    </div>
  );
}
