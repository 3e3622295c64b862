"""The label and help text of each of a campaign's settings."""

SETTING_LABELS = {
    "name": ("Campaign name", "For you and your team. It is also the headline of a blank page."),
    "slug": ("Address", "The end of the page’s link. It is fixed once you publish, so that ads never break."),
    "host": (
        "Own host name",
        "Such as guide.example.com. The campaign then answers there too. Point the name at this server first. "
        "Domains shows whether its certificate is in order.",
    ),
    "time_zone": ("Time zone", "Days in the results begin at midnight here."),
    "file": (
        "File to give away",
        "A PDF, Office document, EPUB, ZIP or MP4 of up to 200 MB. Only leads can get it.",
    ),
    "next_url": (
        "Booking page",
        "With no file, leads go straight on to this page. With a file, it is a second button on the thank-you page. "
        "Fill in their answers by column name, as in ?email={email}&name={name}.",
    ),
    "title": ("Page title", "Shown in the browser’s tab, in search results and in shared links. Empty: the headline."),
    "description": ("Description", "A sentence or two for search results and shared links."),
    "social_image": ("Image for shared links", "Best at 1200 × 630 pixels."),
    "organisation": ("Your organisation", "Shown at the foot of the page, and at the top if there is no logo."),
    "language": (
        "Language",
        "Its name, or a code such as de or pt-BR. Fixed words and errors are built in for English, German, French, "
        "Spanish, Portuguese, Italian, Dutch and Japanese.",
    ),
    "goal": (
        "What should win",
        "Qualified leads need leads marked both qualified and disqualified. "
        "Sales and revenue need your sales, uploaded or sent by your CRM. Until enough have come, leads decide.",
    ),
    "submit_reward": ("Reward for filling in the form", "What one lead counts for when variants are compared."),
    "download_reward": ("Extra reward for a download", "Added when the lead also fetches the file."),
    "learner": (
        "How traffic is shared",
        "Earn most tests the likeliest winners, then sends most visitors to the best. Even split is a classic A/B "
        "test. You can change this at any time, and no result is lost.",
    ),
    "attribution_days": ("Days to credit a sale", "A sale counts for a variant if it closes this soon after the lead."),
    "match_domain": (
        "Match sales by company domain",
        "Also credit a sale to a lead at the same company, when the buyer’s own address is no lead.",
    ),
    "refuse_free_mail": (
        "Refuse personal addresses",
        "People at Gmail, Outlook and the like are asked for a work address.",
    ),
    "refused_domains": ("Refused domains", "Such as competitors. One a line; their subdomains are refused too."),
    "consent_text": ("Consent text", "Each lead records the wording that they saw. Write a link as [text](https://…)."),
    "consent_checkbox": ("People must tick a box to agree", ""),
    "privacy_url": ("Privacy policy", "Linked under the form."),
    "use_cookies": (
        "Remember visitors with a cookie",
        "One cookie keeps a returning visitor on the same variant. Without it the page sets none, each page view "
        "counts as a visitor, and conversion rates read lower.",
    ),
    "retention_days": ("Erase leads after this many days", "Empty: keep them. Totals in the results stay as they are."),
    "mail_link": ("Email the download link to each lead", "The thank-you page has the link too."),
    "double_opt_in": (
        "Double opt-in",
        "A lead gets the file, counts, and goes to your destinations only after confirming their address by email.",
    ),
    "embed_origins": ("Sites that may show this campaign", "One a line, such as https://www.example.com."),
    "analytics_tag": (
        "Analytics tag",
        "HTML from your analytics provider. It runs on the page and the thank-you page.",
    ),
    "conversion_tag": ("Conversion tag", "Runs once for each lead, on the thank-you page, after the analytics tag."),
    "tag_origins": (
        "Other sites that the tags may load from and report to",
        "Those named in a tag, and those of Google, Meta and LinkedIn, are allowed already. Add any other that a tag "
        "manager loads, one a line, such as https://*.example.com.",
    ),
}
