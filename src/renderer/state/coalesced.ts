/** Runs `task` one at a time. Any number of calls during a run make one more run after it. */
export function coalesced(task: () => Promise<void>): () => void {
  let [running, again] = [false, false];
  async function run(): Promise<void> {
    running = true;
    try {
      do {
        again = false;
        await task();
      } while (again);
    } finally {
      running = false;
    }
  }
  return () => {
    if (running) again = true;
    else void run();
  };
}
