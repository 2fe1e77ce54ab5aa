package pooltest

import (
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract"
)

func (t Target) declarations() (all []contract.Declaration) {
	flag := func(name string, to bool, field func(*Target) *bool, givesUp string) {
		if *field(&t) != to {
			all = append(all, contract.Declare(t, fmt.Sprintf("%s: %t,", name, to), givesUp, func(t *Target) { *field(t) = to }))
		}
	}
	flag("FreesBeforeClose", true, func(t *Target) *bool { return &t.FreesBeforeClose }, "What is being destroyed no longer counts towards Size.")
	flag("DialsAside", true, func(t *Target) *bool { return &t.DialsAside }, "While a hook is slow, what no caller has used may pass Size.")
	flag("CloseEndsLeases", true, func(t *Target) *bool { return &t.CloseEndsLeases }, "Close may destroy what is leased.")
	flag("RemembersFailure", true, func(t *Target) *bool { return &t.RemembersFailure }, "For 30s after a failed dial or Create, callers may fail.")
	flag("RefusesWhenFull", true, func(t *Target) *bool { return &t.RefusesWhenFull }, "A caller who has to wait may fail instead.")
	flag("IgnoresContext", true, func(t *Target) *bool { return &t.IgnoresContext }, "A caller may go on waiting when its context has ended.")
	flag("ClosesIdleOnly", true, func(t *Target) *bool { return &t.ClosesIdleOnly }, "What is in use at Close, or made after it, may stay.")
	if !t.Weighted {
		flag("CapsIdleOnly", true, func(t *Target) *bool { return &t.CapsIdleOnly }, "Any number may be in use at once, and only the idle are held to Size.")
	}
	takes := t.takes()
	if takes&MinIdle != 0 {
		flag("MinCountsLeased", true, func(t *Target) *bool { return &t.MinCountsLeased }, "Leased resources count towards MinIdle.")
	}
	if takes&IdleTimeout != 0 {
		flag("ExpiresOnUse", true, func(t *Target) *bool { return &t.ExpiresOnUse }, "An idle resource may stay until a caller comes upon it.")
	}
	if takes&(IdleTimeout|MaxLifetime|MinIdle) != 0 {
		for _, minutes := range []time.Duration{1, 5, 60} {
			if slack := minutes * time.Minute; slack > t.Slack {
				all = append(all, contract.Declare(t, fmt.Sprintf("Slack: %d * time.Minute,", minutes),
					fmt.Sprintf("Its upkeep may be %d minute(s) late.", minutes), func(t *Target) { t.Slack = slack }))
			}
		}
	}
	if takes&IdleTimeout != 0 && !t.ExpiresOnUse {
		for n := t.Retain + 1; n <= 2; n++ {
			all = append(all, contract.Declare(t, fmt.Sprintf("Retain: %d,", n),
				fmt.Sprintf("The last %d resource(s) may outlast IdleTimeout.", n), func(t *Target) { t.Retain = n }))
		}
	}
	all = append(all, t.fewerSettings()...)

	flag("Validates", false, func(t *Target) *bool { return &t.Validates }, "A resource that has gone bad may be handed out.")
	flag("SurvivesHookPanic", false, func(t *Target) *bool { return &t.SurvivesHookPanic }, "No hook panics.")
	flag("SurvivesHookGoexit", false, func(t *Target) *bool { return &t.SurvivesHookGoexit }, "No hook calls runtime.Goexit.")
	flag("SurvivesDoubleRelease", false, func(t *Target) *bool { return &t.SurvivesDoubleRelease }, "No lease is released twice.")
	flag("OnDemand", false, func(t *Target) *bool { return &t.OnDemand }, "It may make resources when it likes.")
	flag("KeepsIdle", false, func(t *Target) *bool { return &t.KeepsIdle }, "It may drop a sound resource as that comes back.")
	flag("Drains", false, func(t *Target) *bool { return &t.Drains }, "After a lower Size, new leases may be on any resource.")
	flag("CloseWaits", false, func(t *Target) *bool { return &t.CloseWaits }, "Close may return while leases are out.")
	flag("ChecksConfig", false, func(t *Target) *bool { return &t.ChecksConfig }, "It may refuse or take any configuration.")
	return all
}

// fewerSettings is for an adapter that does not pass a setting on. What is pinned stays.
func (t Target) fewerSettings() (all []contract.Declaration) {
	if len(t.Configs) > 0 {
		return nil
	}
	for _, setting := range []Settings{IdleTimeout, MaxLifetime, MinIdle, PerResource} {
		if t.takes()&setting == 0 {
			continue
		}
		rest := t.takes() &^ (setting | SizeOnly)
		if rest == 0 {
			rest = SizeOnly
		}
		all = append(all, contract.Declare(t, fmt.Sprintf("Takes: %v,", rest),
			fmt.Sprintf("The pool is never given %v.", setting), func(t *Target) { t.Takes = rest }))
	}
	return all
}
