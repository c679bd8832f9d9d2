import type { LiveState } from '../../shared/api';
import type { Recording } from '../recording/recording';
import { LiveVerdict } from './live-verdict';

export class LiveDiagnosis {
  private readonly verdict = new LiveVerdict();
  private readonly findings: LiveState['findings'] = [];

  update(recording: Recording): Pick<LiveState, 'verdict' | 'findings'> {
    return { verdict: this.verdict.update(recording), findings: this.findings };
  }
}
