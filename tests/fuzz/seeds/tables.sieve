size (mm);passing %;note
pan;0%;a
2,5;60%;b
