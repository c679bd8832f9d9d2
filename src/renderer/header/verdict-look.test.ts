import { expect, it } from 'vitest';
import { splitHeadline } from './verdict-look';

it('splits a headline after its first sentence, not at a decimal point', () => {
  expect(splitHeadline('2.5 GiB sits free. Caching should help.')).toEqual([
    '2.5 GiB sits free.',
    'Caching should help.',
  ]);
  expect(splitHeadline('train.py is idle.')).toEqual(['train.py is idle.', '']);
});
