import type { Outcome } from '../../shared/api';
import { linkToParent } from '../parent-link';
import { outcomeOf } from './outcome';
import type { TaskRequest } from './protocol';
import { TASKS } from './tasks';

const reply = linkToParent<TaskRequest, Outcome<unknown>>(({ name, input }) => {
  const task = TASKS[name] as (...input: unknown[]) => unknown;
  void outcomeOf(() => task(...input)).then(reply);
});
