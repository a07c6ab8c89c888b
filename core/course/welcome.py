"""The home page's words, in Markdown."""

WELCOME = (
    "Seven pixels in ten are missing, and the rest are **noisy**: a little wrong. The picture "
    "comes back because it is a **matrix**, a table of numbers, of low **rank**: every row is a "
    "mixture of a few others. The large chart gives the **RMSE** (root mean square error) after "
    "each **iteration**, or round of improvement. Tap a dotted word for its meaning."
)
LEGEND = (  # for the words in the player
    "The **iterate** is the guess so far. **PSNR** (peak signal-to-noise ratio), in **dB** "
    "(decibels), and **SSIM** (structural similarity) both rise as it gets better. The **SVD** "
    "(singular value decomposition) splits it into simple **layers**, each a column of $U$ times "
    "one of $V$; their strengths, the **singular values**, are its **spectrum**. **Coherence** is "
    "high if those columns have a few outsize numbers, which makes recovery hard."
)
