import { constants } from 'node:os';

/** The signals that people and schedulers send to a job, and that a Node process can catch. */
export const JOB_SIGNALS = (
  [
    'SIGHUP',
    'SIGINT',
    'SIGQUIT',
    'SIGABRT',
    'SIGUSR1',
    'SIGUSR2',
    'SIGALRM',
    'SIGTERM',
    'SIGCONT',
    'SIGTSTP',
    'SIGURG',
    'SIGXCPU',
    'SIGVTALRM',
    'SIGWINCH',
    'SIGPWR',
  ] as const
).filter((signal) => signal in constants.signals);

/** Those among them that ask for an end. */
export const STOP_SIGNALS: readonly NodeJS.Signals[] = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'];

/** Time for a scheduler that goes through the processes one by one to reach the next. */
export const SIGNAL_GRACE_MS = 100;
