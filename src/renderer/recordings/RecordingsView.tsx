import { lazy, Suspense } from 'react';

const Library = lazy(() => import('./Library'));

export function RecordingsView() {
  return (
    <Suspense>
      <Library />
    </Suspense>
  );
}
