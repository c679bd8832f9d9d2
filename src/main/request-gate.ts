import type { IpcMainInvokeEvent, WebContents } from 'electron';
import * as z from 'zod/mini';
import type { BridgeRequests } from '../preload/channels';
import { MAX_INTERVAL_MS, MIN_INTERVAL_MS } from '../shared/frame';
import { reportSchema } from '../shared/report';
import { isAppUrl } from './app-url';

type RequestName = keyof BridgeRequests;
type Payload<Name extends RequestName> = Parameters<BridgeRequests[Name]>[0];
type Reply<Name extends RequestName> = Awaited<ReturnType<BridgeRequests[Name]>>;

export type RequestHandlers = {
  [Name in RequestName]: (payload: Payload<Name>) => Reply<Name> | Promise<Reply<Name>>;
};

const MAX_COPIED_LENGTH = 10_000;

// Zero and negative numbers would name whole groups of processes.
const pid = z.int().check(z.positive());

const PAYLOADS: { [Name in RequestName]: z.ZodMiniType<Payload<Name>> } = {
  subscribe: z.undefined(),
  setInterval: z.number().check(z.gte(MIN_INTERVAL_MS), z.lte(MAX_INTERVAL_MS)),
  chooseJob: z.union([
    z.object({ mode: z.literal('auto') }),
    z.object({ mode: z.literal('none') }),
    z.object({ mode: z.literal('pid'), pid }),
    z.object({ mode: z.literal('container'), id: z.string().check(z.minLength(1)) }),
  ]),
  watchProcesses: z.boolean(),
  endProcess: z.object({ pid, startTime: z.number(), force: z.boolean() }),
  setTheme: z.enum(['system', 'light', 'dark']),
  exportSnapshot: reportSchema,
  revealSnapshot: z.undefined(),
  copyText: z.string().check(z.maxLength(MAX_COPIED_LENGTH)),
};

function isRequestName(name: unknown): name is RequestName {
  return typeof name === 'string' && Object.hasOwn(PAYLOADS, name);
}

/** The only way from the page into the main process: checks who asks, for what and with what. */
export function requestGate(page: Pick<WebContents, 'mainFrame'>, handlers: RequestHandlers) {
  function dispatch<Name extends RequestName>(name: Name, payload: unknown) {
    const parsed = PAYLOADS[name].safeParse(payload);
    if (!parsed.success) throw new Error(`Refused: not a valid payload for ${name}`);
    return handlers[name](parsed.data);
  }

  return (
    { senderFrame }: Pick<IpcMainInvokeEvent, 'senderFrame'>,
    name: unknown,
    payload: unknown,
  ) => {
    if (!senderFrame || senderFrame !== page.mainFrame || !isAppUrl(senderFrame.url)) {
      throw new Error('Refused: the sender is not the Stallwatch page');
    }
    if (!isRequestName(name)) throw new Error('Refused: no such request');
    return dispatch(name, payload);
  };
}
