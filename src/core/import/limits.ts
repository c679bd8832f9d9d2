import { ImportError } from './imported';

export const LIMITS = {
  /** Once unpacked. A week of tables of eight GPUs, one a second, is 2.5 GiB. */
  textBytes: 8 * 2 ** 30,
  lineLength: 4 * 2 ** 20,
  columns: 8192,
  gpus: 128,
  samples: 10_000_000,
  figures: 500_000_000,
};

export function tooLarge(what: string): ImportError {
  return new ImportError(`has more than ${what}, which is the limit. Split it, and open a part.`);
}
