import { parentPort as threadPort } from 'node:worker_threads';

interface UtilityProcessPort {
  postMessage(message: unknown): void;
  on(event: 'message', listener: (event: { data: unknown }) => void): void;
}

/** The child's side of a `Child`. Returns the way to reply. */
export function linkToParent<Request, Reply>(
  onRequest: (request: Request) => void,
): (reply: Reply) => void {
  if (threadPort) {
    threadPort.on('message', onRequest);
    return threadPort.postMessage.bind(threadPort);
  }
  const { parentPort } = process as { parentPort?: UtilityProcessPort };
  if (parentPort) {
    parentPort.on('message', ({ data }) => onRequest(data as Request));
    return (reply) => parentPort.postMessage(reply);
  }
  process.on('message', (request) => onRequest(request as Request));
  process.on('disconnect', () => process.exit());
  return (reply) => process.send?.(reply);
}
