package main

import (
	"errors"
	"time"
)

// A budget is a flag that takes a positive duration.
type budget time.Duration

func (b *budget) Set(text string) error {
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 {
		return errors.New("want a positive duration such as 30s, 10m or 8h")
	}
	*b = budget(d)
	return nil
}

func (b *budget) String() string {
	if *b == 0 {
		return ""
	}
	return time.Duration(*b).String()
}

func (b *budget) Type() string { return "duration" }
