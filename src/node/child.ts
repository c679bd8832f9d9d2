/** A helper process of ours. The CLI forks it with Node, and the app with `utilityProcess`. */
export interface Child<Request> {
  send(request: Request): void;
  /** Ends it with SIGKILL, since a hung one ignores anything gentler. */
  kill(): void;
}

export type LaunchChild<Request, Reply> = (events: {
  onMessage(reply: Reply): void;
  onExit(): void;
}) => Child<Request>;
