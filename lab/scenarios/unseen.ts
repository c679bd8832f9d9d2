import type { Scenario } from '../scenario';

/** Jobs of other shapes, written after the rules were settled and scored apart. */
export const UNSEEN_SCENARIOS: Scenario[] = [];
