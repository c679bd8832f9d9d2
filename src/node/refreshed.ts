/** A slow-changing fact, worked out again only once it is `everyMs` old. */
export function refreshed<Value>(
  everyMs: number,
  compute: (nowMs: number) => Value,
): (nowMs: number) => Value {
  let latest: { value: Value; atMs: number } | undefined;
  return (nowMs) => {
    if (!latest || nowMs - latest.atMs >= everyMs) latest = { value: compute(nowMs), atMs: nowMs };
    return latest.value;
  };
}
