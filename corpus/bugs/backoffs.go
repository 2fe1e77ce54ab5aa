package bugs

func backoffs() []Specimen { return nil }
