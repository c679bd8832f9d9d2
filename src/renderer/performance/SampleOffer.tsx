import { Button } from '../controls/Button';
import { attempt } from '../notices/notify';

async function openSample(): Promise<void> {
  const words = { working: 'Opening the sample…', failed: 'The sample cannot be opened' };
  const listing = await attempt(words, window.stallwatch.listRecordings());
  if (!listing.ok) return;
  const { receive } = await import('../recordings/deferred');
  await receive(listing.value.recordings.filter(({ place }) => place === 'sample'));
}

/** For a machine without a job: what the window shows when there is one. */
export function SampleOffer() {
  return <Button onClick={() => void openSample()}>Open a sample recording</Button>;
}
