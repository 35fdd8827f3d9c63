"""The paper's own lines, for the reports to quote, and the names of what takes their place."""

_LOGS = r"\sum_{i=1}^{d} \log\left(\frac{\|\nabla s_{1:T,i}\|^2 + \delta}{\delta}\right)"
_META = r"\log\left(\sqrt{3}\left(\frac{1}{2}\log(T) + 3\right)\right)"
_CURVATURE = r"\frac{\mu}{2} \sum_{t=1}^{T} \|x_t - x^*\|^2"
_EXPERT = r"\sum_{t=1}^{T} s_t^{\eta}(x_t^{\eta}) - s_t^{\eta}(x^*)"
_E = rf"\frac{{D^2 d \delta}}{{2\alpha}} + \frac{{\alpha}}{{2}} {_LOGS}"
_SHRUNK = r"2\alpha \operatorname{diag}(\mu)"
_FACTOR = r"\left(\frac{G^2}{\mu} + 10GD\right)"

PRINTED = {
    "lemma-2": rf"A_t - A_{{t-1}} - {_SHRUNK} \preceq 0 \quad\text{{and}}\quad "
    rf"A_1 - {_SHRUNK} \preceq \delta",
    "lemma-5": rf"{_EXPERT} \le {_E}",
    "theorem": rf"R_T = {_FACTOR} \left(2{_META} + {_E}\right)",
    "lemma-2.4": rf"(G^s)^2 - {_SHRUNK} \le (G^s)^2 "
    r"- 2\left(\frac{1}{4\eta^2}\right) (2\eta^2 (G^s)^2)",
    "lemma-2.8": rf"(G^s)^2 - {_SHRUNK} + \delta \le \delta",
    "lemma-3.1": r"1 = \Phi(0)",
    "lemma-5.1": rf"{_EXPERT} \le \sum_{{t=1}}^{{T}} "
    r"\langle \nabla s_t^{\eta}(x^{\eta}), x_t - x^* \rangle "
    r"- \|x_t^{\eta} - x^*\|^2_{\operatorname{diag}(\mu)}",
    "eq-5.4.1": rf"R_T \le \frac{{2}}{{\eta}} {_META} + \frac{{1}}{{\eta}} {_E} "
    rf"+ \eta V_T^S - {_CURVATURE}",
    "eq-5.4.4": r"\hat{\eta} = \sqrt{\frac{A_T}{V_T^S}} \ge \frac{1}{5GD}",
    "eq-5.4.5": rf"R_T \le 3\sqrt{{V_T^S A_T}} - {_CURVATURE}",
    "eq-5.4.7": rf"R_T \le 2\sqrt{{A_T V_T^S}} - {_CURVATURE}",
    "eq-5.4.8": rf"R_T \le 3\sqrt{{V_T^S A_T}} + 10GDA_T - {_CURVATURE}",
    "theorem.11": r"\left(\frac{3\gamma}{2} - \frac{\mu}{2G^2}\right) V_T^S "
    rf"+ \left(\frac{{3}}{{2\gamma}} + 10GD\right) A_T = {_FACTOR} A_T",
    "remark.2": r"\frac{\|\nabla s_{1:T,i}\|^2}{\delta_{1,i}} \le \frac{TG^2}{\delta_{1,i}}",
}

NAMES = {
    "paper": "the printed α",
    "repaired": "α = 1",
    "surrogate-convexity": "the surrogate's strong convexity",
    "potential": "the potential argument",
    "theorem": "the final bound",
    "theorem-every-eta": "the final bound at unit scale",
    "theorem-some-eta": "the final bound at unit scale, for some η",
    "sadam-remark": "the remark on SAdam",
    "lemma-2-corrected": "Lemma 2a",
    "lemma-2-repaired": "Lemma 2b",
    "lemma-3-repaired": "Lemma 3b",
    "lemma-5-corrected": "Lemma 5a",
    "lemma-5-repaired": "Lemma 5b",
    "theorem-corrected": "Theorem A",
    "theorem-corrected-convex": "Theorem B",
    "rate": "Theorem C",
    "algorithm-1.1": "Algorithm 2",
    "algorithm-1.3": "section 4",
    "lemma-3.1": "the potential's first value",
    "theorem.1": "the first inequality of section 5.4",
    "theorem.1-with-mu": "the first inequality of section 5.4, under one reading",
    "theorem.2": "the first display of section 5.4",
    "theorem.5": "the text before (5.4.4)",
    "theorem.8": "the second line of (5.4.7)",
    "theorem.11": "the choice of γ in section 5.4",
    "remark.1": "the cited claim in the remark",
    "remark.2": "the remark in section 5.4",
}
