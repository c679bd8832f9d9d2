/** The app's icon: a trace that drops and stalls. */
export function Logo({ className }: { className?: string }) {
  return (
    <svg className={className} viewBox="0 0 32 32" aria-hidden>
      <rect x="0.5" y="0.5" width="31" height="31" rx="7.5" fill="#171a21" stroke="#363d4b" />
      <g fill="none" strokeWidth="2.4" strokeLinecap="round" strokeLinejoin="round">
        <path d="M5.5 14.5l2.75-5.25L12 22m8 0l3.75-12.75 2.75 5.25" stroke="#5aa2ff" />
        <path d="M12 22h8" stroke="#f5a524" />
      </g>
    </svg>
  );
}
