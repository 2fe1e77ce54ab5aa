package bugs

func pools() []Specimen { return nil }
