package main

import (
	"strings"
	"testing"
	"time"
)

func TestATryThatWasGivenUpIsOnlyABound(t *testing.T) {
	found := func(ms time.Duration) try { return try{ms * time.Millisecond, true} }
	gaveUp := try{CPU: time.Second}
	got := table([]timing{
		{"one miss", []try{found(30), found(10), found(20)}, []try{gaveUp, found(2), found(5)}},
		{"stress misses", []try{found(50)}, []try{gaveUp, found(2), gaveUp}},
		{"search misses", []try{gaveUp}, []try{found(100)}},
		{"both miss", []try{gaveUp}, []try{gaveUp}},
		{"even count", []try{found(10), found(30)}, []try{found(60)}},
	})
	for _, want := range []string{
		"| one miss | 20 | 3 of 3 | 5 | 2 of 3 | 0.25 |",
		"| stress misses | 50 | 1 of 1 | over 1000 | 1 of 3 | over 20 |",
		"| search misses | over 1000 | 0 of 1 | 100 | 1 of 1 | under 0.1 |",
		"| both miss | over 1000 | 0 of 1 | over 1000 | 0 of 1 | unknown |",
		"| even count | 20 | 2 of 2 | 60 | 1 of 1 | 3 |",
		"Shakedown's is 0.25 to 3.",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in\n%s", want, got)
		}
	}
}
