/** Such as "stallwatch-2027-01-02-030405", in local time; later attempts add "-2" and so on. */
export function exportStem(time: Date, attempt: number): string {
  const local = new Date(time.getTime() - time.getTimezoneOffset() * 60_000);
  // Windows forbids colons.
  const stamp = local.toISOString().slice(0, 19).replace('T', '-').replaceAll(':', '');
  return `stallwatch-${stamp}${attempt > 1 ? `-${attempt}` : ''}`;
}
