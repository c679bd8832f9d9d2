import { withTwins } from '../scenario';
import { CPU_SCENARIOS } from './cpu';
import { GPU_SCENARIOS } from './gpu';
import { UNSEEN_SCENARIOS } from './unseen';

export const SETS = {
  main: withTwins([...CPU_SCENARIOS, ...GPU_SCENARIOS]),
  unseen: withTwins(UNSEEN_SCENARIOS),
};
