# Writes the files named labelled.* and clean.sas7bdat, with the package haven. Run it in this folder.
library(haven)
clean <- head(read.csv("clean.csv"), 40)
yes_no <- c(Yes = 1, No = 2, Refused = 9)
items <- tibble::tibble(
  sleep = labelled_spss(replace(2 - clean$sleep, 3, 9), yes_no, na_values = 9, label = "Schläfst du schlecht?"),
  mood = factor(clean$mood, 0:1, c("well", "ill")),
  energy = replace(clean$energy == 1, 5, NA),
  focus = structure(clean$focus, label = "Trouble with focus"),
  worry = factor(clean$worry, 0:1, c("seldom", "often"), ordered = TRUE),
  appetite = replace(c("no", "yes")[clean$appetite + 1], 7, NA),
  arm = factor(rep(1:2, 20), 1:2, c("placebo", "drug")),
  day = as.Date("2024-03-01") + 0:39,
  id = 1:40
)
saveRDS(items, "labelled.rds")
write_sav(items, "labelled.sav")
study <- list(items = items, raster = t(as.matrix(clean)), model = function(x) x)
stata <- items
stata$sleep <- labelled(replace(2 - clean$sleep, 3, tagged_na("a")), c(Yes = 1, No = 2, Refused = tagged_na("a")), label = "Schläfst du schlecht?")
write_dta(stata, "labelled.dta")
write_sas(clean, "clean.sas7bdat")
save(study, file = "labelled.RData", version = 2)
