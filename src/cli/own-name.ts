/** As `node cli.cjs`, another Stallwatch would take this process for a job, or for the root of one. */
export function takeOwnName(): void {
  process.title = ['stallwatch', ...process.argv.slice(2)].join(' ');
}
