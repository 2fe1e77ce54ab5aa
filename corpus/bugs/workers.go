package bugs

func workers() []Specimen { return nil }
