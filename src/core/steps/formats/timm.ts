import type { Format } from '../reading';

const TRAIN = /\bTrain: (\d{1,9}) \[ *(\d{1,12})\/(\d{1,12}) \( *\d{1,3}%\)\]/;
const TEST = /\bTest( \(EMA\))?: \[ *(\d{1,12})\/(\d{1,12})\]/;

/** Both lines give the index of a finished batch; `Test` gives the last index as its total. */
export const timm: Format = (line) => {
  const train = TRAIN.exec(line);
  if (train) {
    const [epoch, count, total] = [Number(train[1]), Number(train[2]) + 1, Number(train[3])];
    return { role: 'training', name: 'timm', logged: true, epoch, count, total };
  }
  const test = TEST.exec(line);
  if (!test) return null;
  const [count, total] = [Number(test[2]) + 1, Number(test[3]) + 1];
  return { role: 'evaluation', name: `timm${test[1] ?? ''}`, logged: true, count, total };
};
