package human

import "time"

// Plural returns noun as it goes with n. The noun must take a plain "s".
func Plural(n int64, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

// Quantity returns "1 target" or "1,200 targets".
func Quantity(n int64, noun string) string { return Count(n) + " " + Plural(n, noun) }

// Roughly is like [Duration], cut down to about two units.
func Roughly(d time.Duration) string {
	switch {
	case d >= day:
		d = d.Truncate(time.Hour)
	case d >= time.Hour:
		d = d.Truncate(time.Minute)
	case d >= time.Second:
		d = d.Truncate(time.Second)
	}
	return Duration(d)
}
