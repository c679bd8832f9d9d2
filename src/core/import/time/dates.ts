import dayjs from 'dayjs';
import customParseFormat from 'dayjs/plugin/customParseFormat';
import utc from 'dayjs/plugin/utc';

dayjs.extend(customParseFormat);
dayjs.extend(utc);

export type DateOrder = 'dmy' | 'mdy';

const CLEAR_FORMATS = [
  'YYYY M D',
  'YYYYMMDD',
  'YYYY MMM D',
  'MMM D YYYY',
  'D MMM YYYY',
  'D MMM YY',
];
const FORMATS: Record<DateOrder, string[]> = {
  dmy: [...CLEAR_FORMATS, 'D M YYYY', 'D M YY'],
  mdy: [...CLEAR_FORMATS, 'M D YYYY', 'M D YY'],
};
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*/i;

/** The start of a day, as if in UTC; NaN if that is no date in this order. */
export function parseDate(text: string, order: DateOrder): number {
  const words = (text.replace(WEEKDAY, '').match(/\d+|[a-z]{3,}/gi) ?? []).map((word) =>
    /\d/.test(word)
      ? word.replace(/^0(?=\d$)/, '')
      : word.charAt(0).toUpperCase() + word.slice(1, 3).toLowerCase(),
  );
  // Nobody writes the month first with dots.
  const formats = FORMATS[/^\d+\.\d+\.\d+$/.test(text) ? 'dmy' : order];
  const date = formats
    .map((format) => dayjs.utc(words.join(' '), format, true))
    .find((parsed) => parsed.isValid());
  return date?.valueOf() ?? NaN;
}
