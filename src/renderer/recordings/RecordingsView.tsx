import { lazy, Suspense } from 'react';

const Library = lazy(async () => ({ default: (await import('./deferred')).Library }));

export function RecordingsView() {
  return (
    <Suspense>
      <Library />
    </Suspense>
  );
}
