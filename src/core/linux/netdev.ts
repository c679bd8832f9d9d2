export interface InterfaceCounters {
  receiveBytes: number;
  sendBytes: number;
}

export function parseNetDev(text: string): Map<string, InterfaceCounters> {
  const interfaces = new Map<string, InterfaceCounters>();
  for (const [, name = '', received, sent] of text.matchAll(
    /^ *([^\s:]+): *(\d+)(?: +\d+){7} +(\d+) /gm,
  )) {
    interfaces.set(name, { receiveBytes: Number(received), sendBytes: Number(sent) });
  }
  return interfaces;
}
