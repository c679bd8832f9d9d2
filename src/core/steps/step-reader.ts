import type { Frame } from '../../shared/frame';
import type { Values } from '../../shared/metrics';

export { parseStepPattern } from './step-pattern';

export class StepReader {
  constructor(readonly options: { pattern?: RegExp } = {}) {}

  feed(_stream: 'stdout' | 'stderr', _text: string, _atMs: number): void {}

  take(_frame: Frame): Values {
    return {};
  }
}
