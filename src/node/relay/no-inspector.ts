// Injected first into each Node bundle. Without a listener, SIGUSR1 (a scheduler's usual warning
// before a time limit) makes Node open a debugger port that any local user can run code through.
process.on('SIGUSR1', () => {});
