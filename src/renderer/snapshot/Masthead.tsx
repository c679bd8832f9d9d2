import { CalendarClock, Flag, OctagonX, Server, SquareTerminal, Timer } from 'lucide-react';
import type { Snapshot } from '../../core/snapshot/decode';
import { headingOf } from '../../core/snapshot/overview';
import { endingOf, nameHardware } from '../../core/telling/sentences';
import { clockOf } from '../charts/clock';
import { Logo } from '../header/Logo';
import { lengthOf } from '../state/viewport';
import styles from './Masthead.module.css';

/** In the reader's zone, as the charts are, which may not be the sender's. */
const DATES = new Intl.DateTimeFormat('en-GB', {
  day: 'numeric',
  month: 'short',
  year: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  timeZoneName: 'short',
});

export function Masthead({ snapshot }: { snapshot: Snapshot }) {
  const { contents, machine, report } = snapshot;
  const { span, times } = contents;
  const heading = headingOf(snapshot);
  const ending = endingOf(report);
  const place = [machine.hostname, nameHardware(machine)].filter(Boolean).join(' · ');
  const facts = [
    { Icon: SquareTerminal, text: report.job?.name },
    { Icon: Server, text: place },
    { Icon: CalendarClock, text: times === 'clock' && DATES.formatRange(span.from, span.to) },
    { Icon: Timer, text: clockOf(contents).length(lengthOf(span)) },
    {
      Icon: ending?.failed ? OctagonX : Flag,
      text: ending?.text.slice(0, -1),
      bad: ending?.failed,
    },
  ];
  return (
    <header className={styles.masthead}>
      <p className={styles.brand}>
        <Logo className={styles.logo} />
        Stallwatch report
      </p>
      <h1>{heading}</h1>
      <ul className={styles.facts}>
        {facts.map(
          ({ Icon, text, bad }, index) =>
            text &&
            text !== heading && (
              <li key={index} data-severity={bad ? 'serious' : undefined}>
                <Icon aria-hidden />
                {text}
              </li>
            ),
        )}
      </ul>
    </header>
  );
}
