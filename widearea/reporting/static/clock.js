// Writing and reading times: 1:15 on a clock that starts at zero, and wall-clock times on one with dates.

const DAY = 86400;
const TICK_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, DAY];

function elapsed(seconds) {
  const whole = Math.floor(Math.abs(seconds) + 1e-3);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const two = (value) => String(value).padStart(2, "0");
  return `${seconds < 0 && whole ? "-" : ""}${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}

function duration(seconds) {
  const whole = Math.round(seconds);
  if (whole < 100) return `${seconds < 9.95 ? seconds.toFixed(1) : whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor(whole / 60) % 60} min`;
}

class Clock {
  /** `span` is the first and last second of the run. */
  constructor({ origin, offset, zone }, span) {
    Object.assign(this, { origin, offset, span, dated: origin !== null });
    this.zone = zone && new Intl.DateTimeFormat("en", { timeZone: zone, timeZoneName: "longOffset" });
    this.oneDay = this.dated && this.date(span[0]) === this.date(span[1]);
  }

  /** What a clock on the wall shows, as seconds from 1970. */
  wall(seconds) {
    const unix = this.origin + seconds;
    if (!this.zone) return unix + this.offset;
    const [, sign, hours, minutes] = this.zone.format(1000 * unix).match(/GMT([+-])(\d\d):(\d\d)/) ?? [0, "+", 0, 0];
    return unix + Number(`${sign}1`) * (3600 * hours + 60 * minutes);
  }

  stamp(seconds) {
    return new Date(Math.round(1000 * this.wall(seconds))).toISOString().slice(0, 19).replace("T", " ");
  }

  date(seconds) {
    return this.stamp(seconds).slice(0, 10);
  }

  write(seconds) {
    return this.dated ? this.stamp(seconds).slice(this.oneDay ? 11 : 0) : elapsed(seconds);
  }

  range(start, end) {
    const sameDay = this.dated && this.date(start) === this.date(end);
    return `${this.write(start)} – ${sameDay ? this.stamp(end).slice(11) : this.write(end)}`;
  }

  /** Seconds from 90 or 1:30; with dates, from 08:15, 08:15:30 or 2026-03-14 08:15. NaN for anything else. */
  read(text) {
    if (!this.dated) {
      if (!/^-?(\d+:){0,2}\d+(\.\d*)?$/.test(text)) return NaN;
      const seconds = text
        .replace("-", "")
        .split(":")
        .reduce((total, part) => 60 * total + Number(part), 0);
      return text.startsWith("-") ? -seconds : seconds;
    }
    const typed = text.match(/^(?:(\d{4})[-/.](\d\d?)[-/.](\d\d?))?[ T]*(?:(\d\d?):(\d\d)(?::(\d\d))?)?$/i);
    if (!typed || !(typed[1] || this.oneDay)) return NaN;
    const [year, month, day] = typed[1] ? typed.slice(1, 4) : this.date(this.span[0]).split("-");
    const wall = Date.UTC(year, month - 1, day, ...typed.slice(4).map((part) => part ?? 0)) / 1000;
    const guess = wall - this.wall(0);
    return guess + wall - this.wall(guess);
  }

  /** At most about `count` round moments, each as [seconds, label]. */
  ticks(start, end, count) {
    const wanted = (end - start) / count;
    const step = TICK_STEPS.find((size) => size >= wanted) ?? DAY * Math.ceil(wanted / DAY);
    const phase = this.dated ? this.wall(start) - start : 0;
    const label = (at) => {
      const lines = [
        step < DAY && this.stamp(at).slice(11, step < 60 ? 19 : 16),
        !this.oneDay && this.date(at).slice(5),
      ];
      return lines.filter(Boolean).join("\n");
    };
    const ticks = [];
    for (let at = Math.ceil((start + phase) / step) * step - phase; at <= end; at += step) {
      ticks.push([at, this.dated ? label(at) : elapsed(at)]);
    }
    return ticks;
  }
}
