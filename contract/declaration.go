package contract

// A Declaration is one line that a user could add to a target, to say that some
// behaviour is meant. After a violation a search tries them, alone and together, and
// prints those with which a whole search has not seen the violation again.
type Declaration struct {
	// Line sets one field, as in the target's literal: "Policy: limitertest.FixedWindow,".
	// It replaces any line for the same field.
	Line string
	// GivesUp says, in a sentence, what is then no longer checked.
	GivesUp string
	// Target is the target with that line. It has the same Ops and Config fields, and its
	// own Spec lists the further declarations, or fails if the line does not go with the rest.
	// A saved scenario must pass on it too, so it must refuse or replace a setting that it gives up.
	Target Target
	// Disproof is for a line that says the target lacks a setting. If it has steps, and the target
	// passes it as it is, then the setting is there. The line would only hide a bug, and is not tried.
	Disproof Scenario
}

// Declare returns the declaration that set makes to a copy of t.
func Declare[T Target](t T, line, givesUp string, set func(*T)) Declaration {
	set(&t)
	return Declaration{Line: line, GivesUp: givesUp, Target: t}
}
