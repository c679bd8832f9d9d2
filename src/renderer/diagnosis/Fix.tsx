import { Check, Copy } from 'lucide-react';
import { useEffect, useState } from 'react';
import { Button } from '../controls/Button';
import styles from './FindingCard.module.css';

const CONFIRMATION_MS = 2000;

/** The app's page may not use the clipboard itself. A snapshot in a browser has no app to ask. */
async function copyText(text: string): Promise<void> {
  await ('stallwatch' in globalThis
    ? window.stallwatch.copyText(text)
    : navigator.clipboard.writeText(text));
}

export function Fix({ code }: { code: string }) {
  const [outcome, setOutcome] = useState<'Copied' | 'Not copied' | null>(null);
  useEffect(() => {
    if (!outcome) return;
    const timer = setTimeout(() => setOutcome(null), CONFIRMATION_MS);
    return () => clearTimeout(timer);
  }, [outcome]);
  const copy = () =>
    copyText(code).then(
      () => setOutcome('Copied'),
      () => setOutcome('Not copied'),
    );
  return (
    <div className={styles.fix}>
      <code>{code}</code>
      <Button look="quiet" aria-live="polite" onClick={() => void copy()}>
        {outcome === 'Copied' ? <Check aria-hidden /> : <Copy aria-hidden />}
        {outcome ?? 'Copy'}
      </Button>
    </div>
  );
}
