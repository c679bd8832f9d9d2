/** A helper process of ours. The CLI forks it with Node, and the app with `utilityProcess`. */
export interface Child<Request> {
  send(request: Request): void;
  /** Ends it with SIGKILL, since a hung one ignores anything gentler. */
  kill(): void;
  /** The CPU time that it has used, where that can be known. */
  cpuSeconds?(): number | undefined;
}

export type LaunchChild<Request, Reply> = (events: {
  onMessage(reply: Reply): void;
  onExit(): void;
}) => Child<Request>;
