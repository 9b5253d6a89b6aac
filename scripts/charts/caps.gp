width = 880
height = 440
eval begin
set border 11
set bmargin 7
set key at screen 0.5, screen 0.02 center bottom horizontal maxrows 2
set xlabel 'maxfreelist'
set ylabel 'share of new tuples (%)'
set y2label 'memory retained (KiB)'
set yrange [0:100]
set y2range [0:*]
set y2tics
set style data histograms
set style histogram rowstacked
set style fill solid border linecolor rgb 'white'
set boxwidth 0.75
plot data using 3:xtic(1) title 'hit' linecolor rgb colour(5), \
    data using 4 title 'miss: cap' linecolor rgb colour(1), \
    data using 5 title 'miss: collection' linecolor rgb colour(4), \
    data using 6 title 'miss: first use' linecolor rgb '#cccccc', \
    data using 7 title 'miss: too long' linecolor rgb colour(3), \
    data using 0:2 axes x1y2 with linespoints title 'retained' linecolor rgb 'black' pointtype 7 pointsize 0.6 linewidth 1.6
