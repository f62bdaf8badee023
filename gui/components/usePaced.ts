import { useEffect, useRef, useState } from 'react';

const PACE_MS = 60;

/** While `streaming`, follows `text` at the pace of the eye rather than of the stream, which leaves frames for typing. */
export function usePaced(text: string, streaming: boolean): string {
  const [shown, setShown] = useState(text);
  const latest = useRef(text);
  useEffect(() => {
    latest.current = text;
  });
  useEffect(() => {
    if (!streaming) return;
    const timer = setInterval(() => setShown(latest.current), PACE_MS);
    return () => clearInterval(timer);
  }, [streaming]);
  return streaming ? shown : text;
}
