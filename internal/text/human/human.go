// Package human writes numbers, durations and rates the way people read them.
package human

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// Count returns n with thousands separators.
func Count(n int64) string {
	s := strconv.FormatInt(n, 10)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// Duration is like d.String, with days and without trailing zero units: "11d14h".
func Duration(d time.Duration) string {
	if d >= day {
		days := strconv.FormatInt(int64(d/day), 10) + "d"
		if d%day == 0 {
			return days
		}
		return days + Duration(d%day)
	}
	s := d.String()
	if strings.HasSuffix(s, "m0s") {
		s = strings.TrimSuffix(s, "0s")
	}
	if strings.HasSuffix(s, "h0m") {
		s = strings.TrimSuffix(s, "0m")
	}
	return s
}

// Every returns the interval between events at rate a second, if that is a
// whole number of nanoseconds, and otherwise 0.
func Every(rate float64) time.Duration {
	ns := math.Round(1e9 / rate)
	if ns >= 1 && ns < math.MaxInt64 && 1e9/ns == rate {
		return time.Duration(ns)
	}
	return 0
}

// Rate returns "1/3s" or "2.5/s", whichever is shorter and exact.
func Rate(rate float64) string {
	text := strconv.FormatFloat(rate, 'g', -1, 64) + "/s"
	if every := Every(rate); every > time.Second || every > 0 && len(every.String())+2 < len(text)-2 {
		if other := "1/" + every.String(); len(other) <= len(text)+2 {
			return other
		}
	}
	return text
}

// ParseRate reads what [Rate] writes, or a bare number of events a second.
func ParseRate(text string) (float64, error) {
	count, per, _ := strings.Cut(text, "/")
	n, err := strconv.ParseFloat(count, 64)
	if err != nil || per == "" || per == "s" {
		return n, err
	}
	every, err := time.ParseDuration(per)
	if err == nil && every <= 0 {
		return 0, errors.New("the interval is not positive")
	}
	return n * 1e9 / float64(every), err
}

// Name returns the name of a constant that counts from 0, or its number if it has none.
func Name(value int, names ...string) string {
	if value < 0 || value >= len(names) {
		return strconv.Itoa(value)
	}
	return names[value]
}
